% A part of a string keeps its kind of quotes, which says whether printf reads its escapes.
double_quoted = "a\\nb and more";
single_quoted = 'a\nb and more';
printf(double_quoted(1:4));
printf('|');
printf(double_quoted(1, 1:4));
printf('|');
printf(single_quoted(1:4));
printf('\n');
