G = [0 7 9 0 0 14; 7 0 10 15 0 0; 9 10 0 11 0 2; 0 15 11 0 6 0; 0 0 0 6 0 9; 14 0 2 0 9 0];
G(G == 0) = Inf;
dist = Inf(1, 6); dist(1) = 0;
todo = 1:6;
while ~isempty(todo)
  [d, k] = min(dist(todo));
  u = todo(k);
  todo(k) = [];
  dist = min(dist, d + G(u,:))
end
