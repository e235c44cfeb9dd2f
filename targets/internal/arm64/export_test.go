package arm64

// Syntaxes lists the syntax of every form.
func Syntaxes() (list []string) {
	for _, f := range forms {
		list = append(list, f.syntax)
	}
	return list
}
