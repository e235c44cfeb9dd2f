1; % Inferred types appear beside each line.

function [u, delta] = relax(u)
  [m, n] = size(u);
  delta = 0;
  for j = 2:n-1
    for i = 2:m-1
      across = u(i,j-1) + u(i,j+1);
      along = u(i-1,j) + u(i+1,j);
      next = (across + along) / 4;
      delta = max(delta, abs(next - u(i,j)));
      u(i,j) = next;
    end
  end
end

plate = zeros(10, 12);
plate(1, :) = 100;
steps = 0;
do
  [plate, change] = relax(plate);
  steps++;
until change < 1e-2
steps
middle = plate(2:2:end, 6)'
