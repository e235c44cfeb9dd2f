% Factorizations and norms. Those with all their digits follow LAPACK to the bit.
A = [4 1 2;1 5 3;2 3 9]; dot(A, A), dot(A, A, 2), norm(A), norm([1 2 3], 3), cond(A), cond(A, 1), rank(A)
rank(magic(4)), rank([1 2 3;4 5 6;7 8 9]), rank(zeros(2)), rank(ones(3,5)), rank([]), norm(zeros(2))
norm(eye(3)), vecnorm(A), A^-1, A^-2, chol(A), [L, U, P] = lu(A(3:-1:1,[2 1 3])), [L, U] = lu([1 2;3 4])
lu([1 2;3 4]), [Q, R] = qr(A), [R, p] = chol([1 2;2 1]), P*A, cond(hilb(5))
polyfit(1:5, (1:5).^2, 2), polyfit([1 2 3], [2 4 6], 1), polyfit(0:4, [1 3 5 7 9], 3)
B = [A; 1 0.3 7] / 3; S = B' * B; [Q, R] = qr(B, 0);
printf('%.17g\n', Q, R, chol(S), inv(S), inv(tril(S)), S ^ 3);
