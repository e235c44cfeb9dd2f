repeats = 1;
n = 130;
A = zeros(n); B = zeros(n); C = zeros(n);
for r = 1:repeats
  for j = 1:n
    for i = 1:n
      A(i,j) = (i + r) / (i + j);
      B(i,j) = (i - j) / n;
    end
  end
  for i = 1:n
    for j = 1:n
      s = 0;
      for k = 1:n
        s = s + A(i,k) * B(k,j);
      end
      C(i,j) = s;
    end
  end
  printf("%.6f\n", C(7, 100));
end
