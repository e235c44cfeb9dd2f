P = [1 1; 1.5 2; 3 4; 5 7; 3.5 5; 4.5 5; 3.5 4.5];
C = P([1 4], :);
label = zeros(rows(P), 1);
changed = true;
while changed
  before = label;
  for i = 1:rows(P)
    [~, label(i)] = min(sum((C - P(i,:)).^2, 2));
  end
  for c = 1:2
    C(c,:) = mean(P(label == c, :), 1);
  end
  changed = ~isequal(before, label);
end
C, label'
