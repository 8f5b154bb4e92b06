import { useVirtualizer } from '@tanstack/react-virtual';
import { useRef, useState } from 'react';
import { createRoot } from 'react-dom/client';

const ROW_PX = 30;
const EVERYONE = Array.from(
  { length: window.peopleCount ?? 5_000 },
  (_, index) => `Person ${String(index + 1).padStart(4, '0')}`,
);

function People() {
  const [names, setNames] = useState(EVERYONE);
  const pane = useRef(null);
  const rows = useVirtualizer({
    count: names.length,
    getScrollElement: () => pane.current,
    estimateSize: () => ROW_PX,
  });
  Object.assign(window, { names });
  return (
    <>
      <button type="button" onClick={() => setNames(names.toReversed())}>
        Sort by name
      </button>
      <div ref={pane} style={{ height: 300, overflow: 'auto' }}>
        <div style={{ height: rows.getTotalSize(), position: 'relative' }}>
          {rows.getVirtualItems().map(({ index, start }) => (
            <div key={index} style={{ position: 'absolute', display: 'flex', transform: `translateY(${start}px)` }}>
              <span>{names[index]}</span>
              <button type="button" onClick={() => setNames(names.toSpliced(index, 1))}>
                Remove
              </button>
            </div>
          ))}
        </div>
      </div>
    </>
  );
}

createRoot(document.querySelector('main')).render(<People />);
