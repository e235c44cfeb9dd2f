[X, Y] = meshgrid(-1:1, 0:0.5:1);
Z = X.^2 .* exp(-Y)
reshape(1:6, 2, [])'
circshift(1:5, 2)
kron([1 2], [1; 1])
