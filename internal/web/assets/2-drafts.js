// What has been typed in a form outlives a reload and, unless the form has data-once, the tab.
{
  const storageOf = (form) => ("once" in form.dataset ? sessionStorage : localStorage);
  const draftKey = (form) => `${location.pathname}#${form.id}`;
  const fields = (form) => [...form.elements].filter((f) => f.name && !["hidden", "submit"].includes(f.type));
  const drafted = () => document.querySelectorAll("form[id][method=post]");

  const isEdited = (field) => {
    if (field.type === "radio") return field.checked && !field.defaultChecked;
    return field.options ? !field.selectedOptions[0]?.defaultSelected : field.value.trim() !== field.defaultValue.trim();
  };

  const draftOf = (form) => JSON.parse(storageOf(form).getItem(draftKey(form))) ?? {};

  // One field is saved at a time, since another tab may have typed in the others.
  const save = (field) => {
    const edited = field.toggleAttribute("data-edited", isEdited(field));
    storageOf(field.form).setItem(draftKey(field.form), JSON.stringify({ ...draftOf(field.form), [field.name]: edited ? field.value : undefined }));
  };

  const restored = new WeakSet();
  const restore = (form) => {
    const draft = draftOf(form);
    for (const field of fields(form)) {
      if (!restored.has(field) && Object.hasOwn(draft, field.name)) {
        if (field.type === "radio") field.checked = field.value === draft[field.name];
        else field.value = draft[field.name];
        field.closest("details")?.setAttribute("open", ""); // so that nothing is sent unseen
      }
      restored.add(field);
      field.toggleAttribute("data-edited", isEdited(field));
    }
  };

  document.addEventListener("shown", () => {
    drafted().forEach(restore);
    const [, ended] = location.pathname.match(/^\/episodes\/(\w+)$/) ?? [];
    for (const key of Object.keys(localStorage)) if (key.startsWith(`/play/${ended}#`)) localStorage.removeItem(key);
  });
  document.addEventListener("input", ({ target }) => target.form?.matches("[id][method=post]") && save(target));
  document.addEventListener("reset", ({ target }) => {
    storageOf(target).removeItem(draftKey(target));
    setTimeout(announce); // the fields are reset after this event
  });
}
