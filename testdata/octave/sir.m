beta = 0.3; gamma = 0.1;
S = 0.99; I = 0.01; R = 0;
for day = 2:120
  infected = beta*S(day-1)*I(day-1);
  recovered = gamma*I(day-1);
  S(day) = S(day-1) - infected;
  I(day) = I(day-1) + infected - recovered;
  R(day) = R(day-1) + recovered;
end
[top, when] = max(I);
fprintf('Peak of %.1f%% on day %d; %.3f never infected\n', 100*top, when, S(end));
