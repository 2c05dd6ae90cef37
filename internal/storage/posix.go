package storage

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os/user"
	"slices"
	"strconv"
	"strings"
)

// PosixIdentity is what the kernel knows of a person when it decides about a file.
type PosixIdentity struct {
	UID, GID int
	// Groups holds all of the person's groups, in ascending order.
	Groups []int
}

// Equal reports whether the kernel would treat the two alike.
func (id PosixIdentity) Equal(other PosixIdentity) bool {
	return id.UID == other.UID && id.GID == other.GID && slices.Equal(id.Groups, other.Groups)
}

// LookUpPosix returns an account of this machine as it is now. In place of its
// name, "UID:GID" gives the numbers, and "UID:GID,GID,..." further groups.
// Every failure is an fs.ErrPermission.
func LookUpPosix(name string) (PosixIdentity, error) {
	id, err := lookUpPosix(name)
	if err != nil {
		return PosixIdentity{}, unusableAccount{fmt.Errorf("the POSIX user %q: %w", name, err)}
	}
	return id, nil
}

// unusableAccount is a denial to whoever has the account, and a mistake to the admin who names it. Its words suit both.
type unusableAccount struct{ error }

func (unusableAccount) Is(target error) bool { return target == fs.ErrPermission }

func lookUpPosix(name string) (PosixIdentity, error) {
	if uid, groups, numeric := strings.Cut(name, ":"); numeric {
		return parsePosix(uid, strings.Split(groups, ","))
	}
	account, err := user.Lookup(name)
	if errors.As(err, new(user.UnknownUserError)) || err == nil && strings.ContainsRune(name, 0) {
		return PosixIdentity{}, errors.New("the server's machine has no such account; create it, or give UID:GID")
	} else if err != nil {
		return PosixIdentity{}, err
	}
	groups, err := account.GroupIds()
	if err != nil {
		return PosixIdentity{}, err
	}
	return parsePosix(account.Uid, append([]string{account.Gid}, groups...))
}

// parsePosix takes the first of groups as the primary one.
func parsePosix(uid string, groups []string) (PosixIdentity, error) {
	var numbers []int
	for _, text := range append([]string{uid}, groups...) {
		n, err := strconv.ParseUint(text, 10, 32)
		if err != nil || n == math.MaxUint32 { // to the kernel, that one means "leave it as it is"
			return PosixIdentity{}, fmt.Errorf("%q is not an ID; give a name, or numbers such as 1000:1000", text)
		}
		numbers = append(numbers, int(n))
	}
	all := slices.Compact(slices.Sorted(slices.Values(numbers[1:])))
	return PosixIdentity{UID: numbers[0], GID: numbers[1], Groups: all}, nil
}

// AsPosix returns a Store whose local files are reached as id, and whose object stores as s reaches them.
func (s *Store) AsPosix(id PosixIdentity) *Store {
	return &Store{local: &local{disk: s.local.disk, user: &id}, connect: s.connect, buckets: map[Location]*objectStore{}}
}
