//go:build !linux && !darwin && !windows

package wasip1

import (
	"io/fs"
	"time"
)

func (f hostFile) stat() (filestat, error) { return fullStat(f.Stat()) }

func (dir hostFolder) stat(name string) (filestat, error) { return fullStat(dir.Lstat(name)) }

func fullStat(info fs.FileInfo, err error) (filestat, error) {
	if err != nil {
		return filestat{}, err
	}
	return portableStat(info), nil
}

func (hostFile) setTimes(time.Time, time.Time) error { return errNotSup }
