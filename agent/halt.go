package agent

// Halt is a fault in how an agent was set up, such as a bad key, which every
// further episode would meet too. It leaves the episode unscored and stops the run.
type Halt struct {
	Cause  string
	Advice string
}

func (h Halt) Error() string { return h.Cause + "\n" + h.Advice }
