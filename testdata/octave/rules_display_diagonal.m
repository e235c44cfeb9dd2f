1;
I=eye(2);x=I',x=I*I,x=I+I,x=I-I,x=-I,x=I/2,x=2*I,x=I.*2,x=I^2,x=abs(I)
x=I\I,x=[I],x=I*[1 2;3 4], x=sqrt(I), x=I>0, x=inv(I*4), x=I^0, x=[1 2;3 4]^0
x=double(I), x=I/I, x=triu(I), x=exp(I), x=I(1,:), x=sum(I), x=round(I)
x=reshape(I,2,2),x=repmat(I,1,1)
I=eye(2);I(1,1)=5,I(4)=3,I(1,2)=0,x=eye(2,3),x=eye(1),x=eye(2)*NaN,x=(-eye(2))(1,2);
1/x,x=diag([1.5 100.25]),x=diag([1e6 1]),x=diag([.001 .002]),x=eye(0),x=diag([-1 2])
x=diag([1 2],1), x=eye(2)/0, x=diag([100.5 200.5]), x=diag([0 1.5]), x=eye(3)*1000.5
disp(eye(2));disp(1);disp(0:.5:1);disp(1.5);disp([true false]);disp(["a";"b"]);
disp(zeros(1,0)); x=char(zeros(0,3)),x=char(zeros(2,0)),x="ab"(1:0),disp(char(zeros(0,3)))
disp([]), disp(""), x=eye(30)(1:2,:), x=eye(22)
