A = [4 1 0; 1 3 1; 0 1 2];
v = ones(3,1); lambda = 0;
do
  old = lambda;
  w = A*v;
  v = w / norm(w);
  lambda = v' * A * v;
until abs(lambda - old) < 1e-12
lambda
v
