1;
printf("[%d]");printf("a%db\n");printf("a%sb\n");printf("a%sb%dc\n",[]);
printf("a%db\n",[]);printf("a%db%dc\n",1);printf("a%db%sc\n",1);printf("%5d|",[]);
printf("%5s|",[]);printf("a\n",[]);printf("%%a%d\n");printf("%5f|",[]);
printf("hi\n",1,2);printf("%d|%d|\n",[],2);printf("%d|%d|\n",1,2,[])
printf("%s|",NaN,Inf);printf("%5s|%-5s|%.2s|%5c|%c|","ab","ab","abc","a","");
printf("%d|",-0);printf("%g|%f|",-0,-0);printf("%d|",true);printf("%5.1f|% d|%+d|%05d|%-5d|%.3d|%x|%X|%o|%ld|%lu|%E|%G|",1,2,3,-4,5,6,255,255,8,1,2,1.5,1e-10)
printf("%d|",1.5,1e10+.5,123456.7,1234567.8,1e-5,2^64,1e19,0.1+0.2,2^53,1e18);
printf("%x|",1.5,2^53,2^63,-1);printf("%u|",2^63,1e19);printf("%10d|%-10d|%+d|%010d|",1.5,1.5,1.5,1.5);
printf("%.1f|%5.1e|% f|%-5f|%.1d|%05d",NaN,Inf,Inf,NaN,Inf,-Inf);printf("%+d|",NaN,0)
printf("%s|%d|","abc","de");printf("%d|%s|","a","bc");printf("%s|",["ab";"cd"]);
printf("%c%c|","abc");printf("%s %d|","ab",[1 2]); printf("%.0e|%.0g|%10.4g|%g|%g|%g|%g",25,25,1e5,100000,1e6,0.0001,0.00001234);
printf("%05s|%s|%d|%f","a",true,"","")
printf('a\n\t\\\101\x41%s|','\n');printf("\\n|");printf(['a\n' "b"]);f=sprintf('\\n');
printf(f);f=sprintf("\\n");printf(f); printf('it''s "q" 100%%\n'); printf("a\"b""c\x41\101\n")
