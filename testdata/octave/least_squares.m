x = [1 2 3 4 5 6]';
y = [2.1 3.9 6.2 7.8 10.1 12.2]';
X = [ones(size(x)) x];
beta = (X'*X) \ (X'*y)
p = polyfit(x, y, 1)
residual = y - polyval(p, x);
fprintf('R^2 = %.5f\n', 1 - sum(residual.^2) / sum((y - mean(y)).^2));
