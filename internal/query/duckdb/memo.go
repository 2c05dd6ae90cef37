package duckdb

import "sync"

// memoBudget is the most bytes that a memo holds.
const memoBudget = 4 << 20

// memo remembers answers that depend on nothing but the question, so that a
// repeated statement is not parsed again. When it is full it starts afresh.
type memo struct {
	mu      sync.Mutex
	answers map[string][]byte
	size    int
}

func (m *memo) get(question string) ([]byte, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	answer, ok := m.answers[question]
	return answer, ok
}

func (m *memo) put(question string, answer []byte) {
	size := len(question) + len(answer)
	if size > memoBudget/16 {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.answers == nil || m.size+size > memoBudget {
		m.answers, m.size = map[string][]byte{}, 0
	}
	m.answers[question] = answer
	m.size += size
}
