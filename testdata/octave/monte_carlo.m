seed = 42; inside = 0; N = 1000;
counts = zeros(1, 5);
for k = 1:N
  seed = mod(16807*seed, 2147483647); x = seed/2147483647;
  seed = mod(16807*seed, 2147483647); y = seed/2147483647;
  inside = inside + (x^2 + y^2 <= 1);
  counts(ceil(5*x))++;
end
estimate = 4*inside/N
counts
r = rand(1, 50);
all(r > 0 & r < 1) && all(ismember(randi(6, 1, 50), 1:6)) && numel(unique(r)) == 50
