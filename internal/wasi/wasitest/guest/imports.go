//go:build wasip1

package main

// Pointers are plain numbers, so that bad ones can be passed. A string becomes
// an address and a length.

//go:wasmimport wasi_snapshot_preview1 args_get
func argsGet(argv, buf uint32) errno

//go:wasmimport wasi_snapshot_preview1 args_sizes_get
func argsSizesGet(count, size uint32) errno

//go:wasmimport wasi_snapshot_preview1 environ_get
func environGet(envp, buf uint32) errno

//go:wasmimport wasi_snapshot_preview1 environ_sizes_get
func environSizesGet(count, size uint32) errno

//go:wasmimport wasi_snapshot_preview1 clock_res_get
func clockResGet(id, result uint32) errno

//go:wasmimport wasi_snapshot_preview1 clock_time_get
func clockTimeGet(id uint32, precision uint64, result uint32) errno

//go:wasmimport wasi_snapshot_preview1 fd_advise
func fdAdvise(fd uint32, offset, length uint64, advice uint32) errno

//go:wasmimport wasi_snapshot_preview1 fd_allocate
func fdAllocate(fd uint32, offset, length uint64) errno

//go:wasmimport wasi_snapshot_preview1 fd_close
func fdClose(fd uint32) errno

//go:wasmimport wasi_snapshot_preview1 fd_datasync
func fdDatasync(fd uint32) errno

//go:wasmimport wasi_snapshot_preview1 fd_fdstat_get
func fdFdstatGet(fd, result uint32) errno

//go:wasmimport wasi_snapshot_preview1 fd_fdstat_set_flags
func fdFdstatSetFlags(fd, flags uint32) errno

//go:wasmimport wasi_snapshot_preview1 fd_fdstat_set_rights
func fdFdstatSetRights(fd uint32, base, inheriting uint64) errno

//go:wasmimport wasi_snapshot_preview1 fd_filestat_get
func fdFilestatGet(fd, result uint32) errno

//go:wasmimport wasi_snapshot_preview1 fd_filestat_set_size
func fdFilestatSetSize(fd uint32, size uint64) errno

//go:wasmimport wasi_snapshot_preview1 fd_filestat_set_times
func fdFilestatSetTimes(fd uint32, accessed, modified uint64, flags uint32) errno

//go:wasmimport wasi_snapshot_preview1 fd_pread
func fdPread(fd, vectors, count uint32, offset uint64, result uint32) errno

//go:wasmimport wasi_snapshot_preview1 fd_prestat_get
func fdPrestatGet(fd, result uint32) errno

//go:wasmimport wasi_snapshot_preview1 fd_prestat_dir_name
func fdPrestatDirName(fd, buf, size uint32) errno

//go:wasmimport wasi_snapshot_preview1 fd_pwrite
func fdPwrite(fd, vectors, count uint32, offset uint64, result uint32) errno

//go:wasmimport wasi_snapshot_preview1 fd_read
func fdRead(fd, vectors, count, result uint32) errno

//go:wasmimport wasi_snapshot_preview1 fd_readdir
func fdReaddir(fd, buf, size uint32, cookie uint64, result uint32) errno

//go:wasmimport wasi_snapshot_preview1 fd_renumber
func fdRenumber(from, to uint32) errno

//go:wasmimport wasi_snapshot_preview1 fd_seek
func fdSeek(fd uint32, offset int64, whence, result uint32) errno

//go:wasmimport wasi_snapshot_preview1 fd_sync
func fdSync(fd uint32) errno

//go:wasmimport wasi_snapshot_preview1 fd_tell
func fdTell(fd, result uint32) errno

//go:wasmimport wasi_snapshot_preview1 fd_write
func fdWrite(fd, vectors, count, result uint32) errno

//go:wasmimport wasi_snapshot_preview1 path_create_directory
func pathCreateDirectory(fd uint32, path string) errno

//go:wasmimport wasi_snapshot_preview1 path_filestat_get
func pathFilestatGet(fd, lookup uint32, path string, result uint32) errno

//go:wasmimport wasi_snapshot_preview1 path_filestat_set_times
func pathFilestatSetTimes(fd, lookup uint32, path string, accessed, modified uint64, flags uint32) errno

//go:wasmimport wasi_snapshot_preview1 path_link
func pathLink(fd, lookup uint32, from string, toFD uint32, to string) errno

//go:wasmimport wasi_snapshot_preview1 path_open
func pathOpen(fd, lookup uint32, path string, oflags uint32, base, inheriting uint64, flags, result uint32) errno

//go:wasmimport wasi_snapshot_preview1 path_readlink
func pathReadlink(fd uint32, path string, buf, size, result uint32) errno

//go:wasmimport wasi_snapshot_preview1 path_remove_directory
func pathRemoveDirectory(fd uint32, path string) errno

//go:wasmimport wasi_snapshot_preview1 path_rename
func pathRename(fd uint32, from string, toFD uint32, to string) errno

//go:wasmimport wasi_snapshot_preview1 path_symlink
func pathSymlink(target string, fd uint32, path string) errno

//go:wasmimport wasi_snapshot_preview1 path_unlink_file
func pathUnlinkFile(fd uint32, path string) errno

//go:wasmimport wasi_snapshot_preview1 poll_oneoff
func pollOneoff(in, out, count, result uint32) errno

//go:wasmimport wasi_snapshot_preview1 proc_raise
func procRaise(signal uint32) errno

//go:wasmimport wasi_snapshot_preview1 random_get
func randomGet(buf, size uint32) errno

//go:wasmimport wasi_snapshot_preview1 sched_yield
func schedYield() errno

//go:wasmimport wasi_snapshot_preview1 sock_accept
func sockAccept(fd, flags, result uint32) errno

//go:wasmimport wasi_snapshot_preview1 sock_recv
func sockRecv(fd, vectors, count, flags, result, resultFlags uint32) errno

//go:wasmimport wasi_snapshot_preview1 sock_send
func sockSend(fd, vectors, count, flags, result uint32) errno

//go:wasmimport wasi_snapshot_preview1 sock_shutdown
func sockShutdown(fd, how uint32) errno

//go:wasmimport wasi_snapshot_preview1 path_create_directory
func pathCreateDirectoryAt(fd, path, length uint32) errno
