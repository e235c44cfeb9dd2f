A = [10 -1 2 0; -1 11 -1 3; 2 -1 10 -1; 0 3 -1 8];
b = [6 25 -11 15]';
D = diag(diag(A));
R = A - D;
x = zeros(size(b));
for it = 1:100
  xn = D \ (b - R*x);
  if norm(xn - x, Inf) < 1e-5
    break
  end
  x = xn;
end
it
x'
