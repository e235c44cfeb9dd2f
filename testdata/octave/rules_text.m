% Searching and converting strings, and the rarer parts of a template.
strncmp('hello', 'help', 3), strncmpi('Hello', 'help', 4), strncmp('a', 'ab', 2), deblank(' a  ')
strcat('a ', 'b'), strrep('hello', 'l', 'LL'), strfind('abcabc', 'bc'), strfind('a', 'b'), isalpha('a1 B')
isupper('aB'), isalnum('a_1'), strrep('', 'a', 'b'), size(deblank('')), size(strcat(''))
size(strcat('', 'a'))
double(strcat("a\t", "b\n", 'c'))
str2double('3.14'), str2double(' -1e-3 '), str2double('42'), str2double('.5')
printf('%.17g\n', str2double('0.1234567'))
num2str(pi, '%10.4f'), num2str([1 2;3 4], '%5d'), num2str([1 2 3], '%d,'), num2str([1 2 3], '%d ')
num2str(pi, 8), num2str([1.5 2], '%g %g'), num2str([1 2;30 4], '%d ')

printf('%#g|%#5.2f|%#d|%#e|%#.0e|%#s|%#.3g|%#g|%#d|%#.1g|%#.0f|%#G\n', 100, 1, 3, 2, 2, 'a', 1e5, 0, 1.5, 100, 3, 1e-10)
printf('%d|%d|%d|%u|%d|%d|%u|%u\n', 2^63, -2^63, 2^64, 2^63, -1e19, 9.25e18, 2^64, 1.85e19)
fdisp(stdout, [1 2]), fdisp(1, 'a')
printf('%s|%s|%5s|%s|%.0d|%3s|\n', pi, 1000, 2.5, [66 67], 0, [66 67]);
n = fprintf('ab\n'), puts("a\n"), fputs(stdout, "b\n"), fflush(stdout)
