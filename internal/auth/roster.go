package auth

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"tarn/internal/state"
)

// account is a user with their credentials. Its JSON is a storage format.
type account struct {
	User

	// ID tells this user from an earlier one of the same name.
	ID       string          `json:"id"`
	Password *verifier       `json:"password,omitempty"`
	Tokens   []storedToken   `json:"tokens,omitempty"`
	Keys     []AccessKey     `json:"keys,omitempty"`
	Sessions []storedSession `json:"sessions,omitempty"`
}

func (a *account) user() User {
	u := a.User
	u.HasPassword, u.Groups = a.Password != nil, slices.Clone(a.Groups)
	return u
}

// roster is every account at one moment.
type roster struct {
	saltKey string
	byName  map[string]*account
	byToken map[string]*account // by the hash of a token or a session
	byKey   map[string]*account // by the access key's ID
}

func loadRoster(ctx context.Context, q state.Querier) (*roster, error) {
	key, err := state.ScanValue[string](q.QueryRow(ctx, `SELECT salt_key FROM tarn_salt_key`))
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return nil, err
	}
	r := &roster{
		saltKey: key, byName: map[string]*account{}, byToken: map[string]*account{}, byKey: map[string]*account{},
	}
	return r, state.Each(ctx, q, func(row state.Row) error {
		var name, body string
		if err := row.Scan(&name, &body); err != nil {
			return err
		}
		a := &account{}
		if err := json.Unmarshal([]byte(body), a); err != nil {
			return fmt.Errorf("read the user %s: %w", name, err)
		}
		r.byName[name] = a
		for _, token := range a.Tokens {
			r.byToken[token.Hash] = a
		}
		for _, session := range a.Sessions {
			r.byToken[session.Hash] = a
		}
		for _, key := range a.Keys {
			r.byKey[key.ID] = a
		}
		return nil
	}, `SELECT name, body FROM tarn_users`)
}

func (r *roster) find(name string) (*account, error) {
	if a := r.byName[Fold(name)]; a != nil {
		return a, nil
	}
	return nil, errorf(ErrNotFound, "there is no user %.140q: see 'tarn user list'", name)
}

var errLastAdmin = errorf(ErrRefused, "that would leave no admin: make another user an admin first")

func (r *roster) hasAdminBesides(other *account) bool {
	for _, a := range r.byName {
		if a.Admin && !a.Disabled && a != other {
			return true
		}
	}
	return false
}
