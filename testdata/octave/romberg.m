f = @(x) 1 ./ (1 + x);
R = (f(0) + f(1)) / 2;
for k = 2:5
  h = 1 / 2^(k-1);
  R(k,1) = R(k-1,1)/2 + h*sum(f(h:2*h:1));
  for j = 2:k
    R(k,j) = R(k,j-1) + (R(k,j-1) - R(k-1,j-1)) / (4^(j-1) - 1);
  end
end
R
printf("error %.2e\n", abs(R(end) - log(2)));
