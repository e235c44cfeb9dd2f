for c = [1 -3 2; 1 2 1; 1 0 4]'
  d = c(2)^2 - 4*c(1)*c(3);
  if d > 0
    fprintf('two roots: %g and %g\n', (-c(2) + [1 -1]*sqrt(d)) / (2*c(1)));
  elseif d == 0
    fprintf('one root: %g\n', -c(2)/(2*c(1)));
  else
    disp('no real roots')
  end
end
