n = 5; M = zeros(n); i = 1; j = (n + 1)/2;
for k = 1:n^2
  M(i,j) = k;
  ni = mod(i - 2, n) + 1; nj = mod(j, n) + 1;
  if M(ni,nj), i = i + 1; else i = ni; j = nj; end
end
M
[sum(M); sum(M, 2)']
[r, c] = find(M == 25)
M(:, 2:2:end) = []
