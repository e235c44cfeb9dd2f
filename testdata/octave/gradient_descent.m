X = [ones(5,1), [1 2 3 4 5]'];
y = [1.2; 1.9; 3.2; 3.8; 5.1];
theta = [0; 0];
m = length(y);
for iter = 1:300
    theta = theta - 0.05/m * X' * (X*theta - y);
    J(iter) = sum((X*theta - y).^2) / (2*m);
    if mod(iter, 100) == 0
        fprintf('Iteration %d: cost %f\n', iter, J(iter));
    end
end
theta
all(diff(J) < 0)
