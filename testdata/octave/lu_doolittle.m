A = [4 3 2; 2 1 3; 3 4 1];
n = rows(A);
L = eye(n); U = zeros(n);
for i = 1:n
  for j = i:n
    U(i,j) = A(i,j) - L(i,1:i-1)*U(1:i-1,j);
  endfor
  for j = i+1:n
    L(j,i) = (A(j,i) - L(j,1:i-1)*U(1:i-1,i)) / U(i,i);
  endfor
endfor
L, U
printf("det = %g, check = %g\n", prod(diag(U)), det(A));
Ainv = inv(A)
