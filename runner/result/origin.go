package result

// Origin says where a run took place. It is empty outside CI.
type Origin struct {
	// Repository and Run are URLs.
	Repository string `json:"repository,omitempty"`
	Commit     string `json:"commit,omitempty"`
	Run        string `json:"run,omitempty"`
}
