A = ones(2, 3);
B = A * A'
C = A * A
