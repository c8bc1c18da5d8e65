package plan

func postureFlags(b *Builder) func() error {
	posture := &b.Defaults.Posture
	b.Flags.BoolVar(&posture.AllowPrivate, "allow-private", false, "let URLs that a server supplies lead to private addresses")
	b.Flags.BoolVar(&posture.OnlyNamedHosts, "only-named-hosts", false, "contact nothing but the targets' own hosts")
	return func() error { return nil }
}
