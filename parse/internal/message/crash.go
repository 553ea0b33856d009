package message

import "bytes"

var crashPhrases = [...]string{
	"egmentation fault", "core dumped", "Traceback", "Killed", "Aborted", "FATAL", "rror:", "Fatal error",
	"slurmstepd", "forrtl:", "received signal", "Bus error", "Floating point exception",
}

// IsCrash reports whether line reads like the last words of a program.
func IsCrash(line []byte) bool {
	for _, phrase := range crashPhrases {
		if bytes.Contains(line, []byte(phrase)) {
			return true
		}
	}
	// A heading such as "STEP  ERROR" is no message.
	i := bytes.Index(line, []byte("ERROR"))
	return i == 0 || i > 0 && bytes.HasPrefix(line[i:], []byte("ERROR:"))
}

var complaints = [...]string{"WARN", "Warn", "warn", "failed", "Failed", "FAILED", "annot ", "xception", "CANCELLED"}

// IsComplaint reports whether line reads like an error message or a warning,
// which is never a heading however often it recurs.
func IsComplaint(line []byte) bool {
	for _, phrase := range complaints {
		if bytes.Contains(line, []byte(phrase)) {
			return true
		}
	}
	return IsCrash(line)
}
