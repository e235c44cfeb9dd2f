world = false(6);
world(1,2) = true; world(2,3) = true; world(3,1:3) = true;
up = [6 1:5]; down = [2:6 1];
for generation = 1:4
  N = world(up,:) + world(down,:) + world(:,up) + world(:,down) + ...
      world(up,up) + world(up,down) + world(down,up) + world(down,down);
  world = (N == 3) | (world & N == 2);
end
world
nnz(world)
