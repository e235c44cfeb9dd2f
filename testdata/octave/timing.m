tic;
total = 0;
for k = 1:1000, total += 1/k^2; end
elapsed = toc;
id = tic;
printf("%.6f %d %d\n", total, elapsed >= 0, toc(id) < 60);
