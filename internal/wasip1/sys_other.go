//go:build !linux && !darwin && !windows

package wasip1

import (
	"io/fs"
	"os"
	"time"
)

func statFile(f *os.File) (filestat, error) { return fullStat(f.Stat()) }

func statEntry(dir *os.Root, name string) (filestat, error) { return fullStat(dir.Lstat(name)) }

func fullStat(info fs.FileInfo, err error) (filestat, error) {
	if err != nil {
		return filestat{}, err
	}
	return portableStat(info), nil
}

func setFileTimes(*os.File, time.Time, time.Time) error { return errNotSup }
