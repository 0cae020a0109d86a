import IMask from 'imask';
import Inputmask from 'inputmask';
import { addSaveButton, app } from '../client.js';

app.innerHTML = `<h1>Contact</h1>
  <p><label>Phone <input id="phone" type="tel"></label>
  <p><label>Credit limit <input id="limit"></label>
  <p><label>Card <input id="card"></label>
  <p><label>Birthday <input id="birthday"></label>`;
const field = (id) => document.getElementById(id);

const phone = IMask(field('phone'), { mask: '(000) 000-0000' });
const limit = IMask(field('limit'), { mask: Number, thousandsSeparator: ',', radix: '.', scale: 2 });
const card = Inputmask('9999 9999 9999 9999').mask(field('card'));
const birthday = Inputmask('99/99/9999').mask(field('birthday'));

addSaveButton('contacts', () => ({
  phone: phone.unmaskedValue,
  limit: limit.unmaskedValue,
  card: card.unmaskedvalue(),
  birthday: birthday.unmaskedvalue(),
}));
