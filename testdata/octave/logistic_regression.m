sigmoid = @(z) 1 ./ (1 + exp(-z));
X = [1 0 0; 1 0 1; 1 1 0; 1 1 1];
y = [0 0 0 1]';
w = zeros(3, 1);
for epoch = 1:200
  w -= X' * (sigmoid(X*w) - y);
end
w
predicted = sigmoid(X*w) >= 0.5
printf("accuracy: %d%%\n", mean(predicted == y) * 100);
