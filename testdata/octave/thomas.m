function thomas()
  n = 6;
  x = tridiagonal(-ones(1,n), 4*ones(1,n), -ones(1,n), 1:n);
  disp(x)

function x = tridiagonal(a, b, c, d)
  n = numel(d);
  for i = 2:n
    w = a(i) / b(i-1);
    b(i) = b(i) - w*c(i-1);
    d(i) = d(i) - w*d(i-1);
  end
  x(n) = d(n) / b(n);
  for i = n-1:-1:1
    x(i) = (d(i) - c(i)*x(i+1)) / b(i);
  end
