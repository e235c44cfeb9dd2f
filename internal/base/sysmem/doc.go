// Package sysmem asks the system whether it has memory to give, since Go ends a process that is refused some.
package sysmem
