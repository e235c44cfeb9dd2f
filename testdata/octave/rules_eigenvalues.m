% Eigenvalues have Octave's order, signs and last digits.
A = [4 1 -2 2; 1 2 0 1; -2 0 3 -2; 2 1 -2 -1];
[V, D] = eig(A)
printf('%.17g\n', V(:, 1), eig(A), eig(toeplitz([2 -1 0])), eig([9 1 2; 3 -4 1; 0.5 2 1]), eig([1 0 0; 2 3 1; 4 2 8]));
printf('%.17g\n', roots([1 -10 35 -50 24]), roots([0 1 -3 2 0]));
