n = 12;
A = 2*eye(n) - diag(ones(n-1,1), 1) - diag(ones(n-1,1), -1);
b = ones(n, 1);
x = zeros(n, 1); r = b; p = r; rs = r'*r;
for i = 1:n
  Ap = A*p;
  alpha = rs / (p'*Ap);
  x += alpha*p;
  r -= alpha*Ap;
  rsnew = r'*r;
  if sqrt(rsnew) < 1e-10, break, end
  p = r + (rsnew/rs)*p;
  rs = rsnew;
end
printf('converged in %d iterations\n', i);
printf('%.4f ', x); printf('\n');
