N = 16; n = 0:N-1;
x = cos(2*pi*3*n/N) + 0.5*sin(2*pi*5*n/N);
for k = 0:N/2
  re = sum(x .* cos(2*pi*k*n/N));
  im = -sum(x .* sin(2*pi*k*n/N));
  magnitude(k+1) = hypot(re, im) * 2/N;
end
bins = find(magnitude > 0.1) - 1
printf("%.3f\n", magnitude(bins + 1))
