x = 1.3; term = 1; total = 0; k = 0;
while abs(term) > eps
  total = total + term;
  k = k + 1;
  term = term * x / k;
end
printf("%d terms, %.13f against %.13f\n", k, total, exp(x));
n = 0:5;
sum((-1).^n .* x.^(2*n+1) ./ factorial(2*n+1))
