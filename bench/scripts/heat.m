repeats = 1;
function [u, delta] = relax(u)
  [m, n] = size(u);
  delta = 0;
  for j = 2:n-1
    for i = 2:m-1
      next = 0.25 * (u(i-1,j) + u(i+1,j) + u(i,j-1) + u(i,j+1));
      delta = max(delta, abs(next - u(i,j)));
      u(i,j) = next;
    end
  end
end
for r = 1:repeats
  plate = zeros(40, 50);
  plate(1, :) = 100 + r;
  steps = 0;
  do
    [plate, change] = relax(plate);
    steps++;
  until change < 1e-2
  printf("%d %.6f\n", steps, plate(20, 25));
end
