package api

// seesPast is for what outlasts an element, such as a job or an old alarm. A scope covers an element and not its name,
// so what a deleted element left is only for callers without one.
func (a *API) seesPast(v *visit, name, incarnation string) bool {
	return v.caller.Unlimited() || incarnation == a.Fleet.Incarnation(name) && a.seesName(v, name)
}

// isCurrent reports whether a filter on an element's name picks something: it does unless another element has that name now.
func (a *API) isCurrent(name, incarnation string) bool {
	d := a.Fleet.Defined(name)
	return d == nil || d.Incarnation == incarnation
}
