scores = [88 92 79 55 67 95 73 40];
for s = scores
  switch floor(s/10)
    case {9, 10}
      letter = 'A';
    case 8
      letter = 'B';
    case {6, 7}
      letter = 'pass';
    otherwise
      letter = "fail";
  end
  fprintf('%d: %s\n', s, letter);
end
fprintf('mean %.2f, median %g, std %.3f, failed %d\n', mean(scores), median(scores), std(scores), sum(scores < 60));
[ranked, who] = sort(scores, 'descend')
