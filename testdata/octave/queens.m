1;
function [count, board] = place(board, n)
  r = numel(board) + 1;
  count = double(r > n);
  if count, return; end
  for c = 1:n
    if ~any(board == c | abs(board - c) == r - (1:r-1))
      count += place([board c], n);
    end
  end
end
for n = 4:6
  printf("%d queens: %d\n", n, place(zeros(1, 0), n));
end
