package wire

// AdmitSaved holds a message that was read from a file to the limits of one that a server sent.
func (b *Budget) AdmitSaved(message []byte) error {
	if err := b.fits(len(message)); err != nil {
		return err
	}
	return b.admit(message)
}
