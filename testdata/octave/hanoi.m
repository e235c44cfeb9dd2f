1;
function moves = hanoi(n, from, to, via)
  moves = 0;
  if n > 0
    moves = hanoi(n - 1, from, via, to) + 1;
    printf("disk %d: %s -> %s\n", n, from, to);
    moves += hanoi(n - 1, via, to, from);
  end
end
total = hanoi(3, "A", "C", "B")
