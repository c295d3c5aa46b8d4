//go:build !linux

package snapshot

type disk struct{ rootDisk }

func openDisk(dir string) (*disk, error) {
	portable, err := openRootDisk(dir)
	return &disk{portable}, err
}

func (*disk) isLocal(string, stamp) bool { return false }
