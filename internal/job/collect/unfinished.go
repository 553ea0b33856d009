package collect

import (
	"fmt"
	"slices"

	"github.com/collecth5/collect-h5/internal/flagname"
	"github.com/collecth5/collect-h5/internal/job"
	"github.com/collecth5/collect-h5/internal/job/census"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/job/verdict"
	"github.com/collecth5/collect-h5/internal/store"
	"github.com/collecth5/collect-h5/internal/store/schema"
)

// unfinished is a table that is taken back.
type unfinished struct {
	report.Message
	census.Finding
}

// refuseUnfinished takes back the ledger's tables that look unfinished, and warns of other odd ones.
func (c *collector) refuseUnfinished() error {
	l := c.lengths
	for _, w := range l.footers {
		if !l.norms.HasUsualFooter(w.table) {
			c.job.Warn(w.Message)
		}
	}
	l.footers = nil

	var refused []unfinished
	for r, claims := range c.ledger.Records() {
		var tickets []store.Ticket
		for i, claim := range claims {
			f := c.finding(claim)
			switch f.Result {
			case census.Usual:
			case census.Odd:
				c.job.Warn(c.ledger.About(r, claim, f.Oddness()))
			case census.Short, census.Unmarked, census.Crashed:
				refused = append(refused, unfinished{c.ledger.About(r, claim, ""), f})
				tickets = append(tickets, l.innerTickets(claims[:i])...)
				tickets = append(tickets, claim.Ticket)
				r.State = verdict.Faulty
			}
		}
		for _, ticket := range tickets {
			if err := c.writer.TakeBack(ticket); err != nil {
				return err
			}
		}
	}
	c.reportUnfinished(refused)
	return nil
}

// innerTickets returns those of the blocks that the claim after these stands for.
func (l *lengths) innerTickets(before []job.Claim) (tickets []store.Ticket) {
	for _, c := range slices.Backward(before) {
		if !c.IsTable || !l.shapes.Table(c.Shape).Inner {
			break
		}
		tickets = append(tickets, c.Ticket)
	}
	return tickets
}

// finding compares the table of a claim with its kind. The length of one that is stored already has passed before.
func (c *collector) finding(claim job.Claim) census.Finding {
	l := c.lengths
	if !claim.IsTable {
		if l.rules.Mark != "" && !l.norms.AnyMarked() {
			return census.Finding{Result: census.Unmarked}
		}
		return census.Finding{}
	}
	status := c.writer.Status(claim.Ticket)
	f := l.norms.Compare(claim.Shape)
	isStored := status.Held && !status.New
	if isStored && f.Result != census.Unmarked || !status.Held && f.Result == census.Odd {
		return census.Finding{}
	}
	return f
}

func (c *collector) reportUnfinished(refused []unfinished) {
	l := c.lengths
	shorter := map[schema.Shape]int{} // by the shape that they fall short of
	for _, u := range refused {
		shorter[u.Norm]++
	}
	for _, u := range refused {
		switch {
		case u.Result == census.Short:
			u.Reason = fmt.Sprintf("only %d rows, so its run may be unfinished: %s shorter than the other %d, which are %v; %v takes such files",
				u.Shape.Rows, filesAre(shorter[u.Norm]), u.Count, u.Norm, flagname.AcceptShort)
		case u.Result == census.Crashed:
			u.Reason = fmt.Sprintf("it ends with a crash message, so its run is unfinished; %v takes such files", flagname.AcceptShort)
		case l.norms.AnyMarked():
			u.Reason = fmt.Sprintf("its footer lacks %q, so its run is unfinished (%v)", l.rules.Mark, flagname.Finished)
		default:
			u.Reason = fmt.Sprintf("no table has %q in its footer, so no run is finished (%v)", l.rules.Mark, flagname.Finished)
		}
		c.job.Refuse(u.Message)
	}
}

func filesAre(n int) string {
	if n == 1 {
		return "1 file is"
	}
	return fmt.Sprintf("%d files are", n)
}
