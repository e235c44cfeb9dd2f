f = @(x) exp(-x.^2);
fprintf('%6s %14s\n', 'n', 'integral');
for n = 2.^(1:6)
    x = linspace(0, 1, n+1);
    y = f(x);
    I = (sum(y) - (y(1) + y(end))/2) / n;
    fprintf('%6d %14.10f\n', n, I);
end
trapz(x, y)
