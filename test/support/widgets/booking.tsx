import * as Dialog from '@radix-ui/react-dialog';
import * as Select from '@radix-ui/react-select';
import { useState } from 'react';
import DatePicker from 'react-datepicker';
import 'react-datepicker/dist/react-datepicker.css';
import { createRoot } from 'react-dom/client';
import Combobox from 'react-select';

const CITIES = ['Lisbon', 'London', 'Oslo', 'Zürich'].map((label) => ({ label, value: label.toLowerCase() }));
const LAYER = { position: 'fixed', background: 'white' } as const;

function Trip({ booking, change }) {
  return (
    <>
      <label htmlFor="city">City</label>
      <Combobox inputId="city" options={CITIES} onChange={(city) => change({ city: city.label })} />
      <label htmlFor="date">Date</label>
      <DatePicker
        id="date"
        selected={booking.date}
        openToDate={new Date(2030, 4, 1)}
        onChange={(date) => change({ date })}
      />
      <Select.Root onValueChange={(cabin) => change({ cabin })}>
        <Select.Trigger aria-label="Cabin">
          <Select.Value placeholder="Choose" />
        </Select.Trigger>
        <Select.Portal>
          <Select.Content position="popper" style={{ background: 'white' }}>
            {['Economy', 'Business'].map((cabin) => (
              <Select.Item key={cabin} value={cabin}>
                <Select.ItemText>{cabin}</Select.ItemText>
              </Select.Item>
            ))}
          </Select.Content>
        </Select.Portal>
      </Select.Root>
    </>
  );
}

function Confirmation({ booking, change }) {
  async function book() {
    const response = await fetch('/api/bookings', { method: 'POST', body: JSON.stringify(booking) });
    const { ticket } = await response.json();
    change({ seat: ticket.seat, isBooked: true });
  }
  return (
    <Dialog.Root>
      <Dialog.Trigger>Review</Dialog.Trigger>
      <Dialog.Portal>
        <Dialog.Overlay style={{ ...LAYER, inset: 0, background: '#0008' }} />
        <Dialog.Content style={{ ...LAYER, inset: '30%' }}>
          <Dialog.Title>Book this trip?</Dialog.Title>
          <Dialog.Description>{`${booking.city}, ${booking.cabin}`}</Dialog.Description>
          <Dialog.Close onClick={book}>Book</Dialog.Close>
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

function Booking() {
  const [booking, setBooking] = useState({ step: 1, isBooked: false });
  const change = (part) => setBooking((before) => ({ ...before, ...part }));
  Object.assign(window, { booking });
  if (booking.isBooked) return <p role="status">Booked</p>;
  if (booking.step === 2) return <Confirmation booking={booking} change={change} />;
  return (
    <>
      <Trip booking={booking} change={change} />
      <button type="button" onClick={() => change({ step: 2 })}>
        Next
      </button>
    </>
  );
}

createRoot(document.querySelector('main')).render(<Booking />);
