// What the browser keeps. Where storage is blocked or full, a value lasts as long as the page.

function shelf(area) {
  const unsaved = new Map();
  return {
    get(name) {
      try {
        return unsaved.get(name) ?? window[area].getItem(`triage.${name}`);
      } catch {
        return null;
      }
    },
    set(name, value) {
      unsaved.delete(name);
      try {
        if (value) window[area].setItem(`triage.${name}`, value);
        else window[area].removeItem(`triage.${name}`);
      } catch {
        unsaved.set(name, value);
      }
    },
  };
}

export const browser = shelf("localStorage");
export const tab = shelf("sessionStorage");
