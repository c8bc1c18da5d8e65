package record

// Facts of the protocol phase.
var (
	// FlawFact says in words what is wrong with a request, where probes of one label differ.
	FlawFact = declare[string]("flaw")
	// EventIDsFact holds a digest of each id that the events of an exchange's stream had.
	EventIDsFact = declare[[]string]("event_ids")
	// LostFact says at which request the server stopped answering. It is on the AliveCheck that showed it.
	LostFact = declare[string]("lost")
)
