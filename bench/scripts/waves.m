repeats = 1;
n = 600000;
for r = 1:repeats
  s = 0;
  for k = 1:n
    t = 20 * k / n;
    s = s + exp(-t / (r + 4)) * sin(3 * t) + log(1 + t) * cos(t) / t^0.3;
  end
  printf("%.6f\n", s / n);
end
