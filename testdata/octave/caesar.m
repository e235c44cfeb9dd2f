text = 'Attack at Dawn';
secret = text;
for i = 1:length(text)
  c = text(i);
  if c >= 'a' && c <= 'z'
    secret(i) = char(mod(c - 'a' + 3, 26) + 'a');
  elseif c >= 'A' & c <= 'Z'
    secret(i) = mod(c - 'A' + 3, 26) + 'A';
  end
end
secret
word = upper('Racecar');
palindrome = strcmp(word, fliplr(word))
